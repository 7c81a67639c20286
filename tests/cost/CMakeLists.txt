if(TARGET rollback_workload)
  tickline_add_test(cost_test SOURCES rollback_cost_test.cpp room_cost_test.cpp LIBRARIES rollback_workload tickline_sim)
endif()
