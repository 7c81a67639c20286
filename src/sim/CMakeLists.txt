add_library(tickline_sim STATIC authoritative.cpp fake_peer_crypto.cpp peer_network.cpp pipe.cpp simulated_client.cpp simulation.cpp state_check.cpp)
target_sources(tickline_sim PRIVATE p2p.cpp simulated_peer.cpp)
tickline_configure(tickline_sim CORE)
target_link_libraries(tickline_sim PUBLIC tickline_node tickline_session)
