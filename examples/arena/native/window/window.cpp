#include <thread>

#include "../modes.hpp"
#include "controls.hpp"
#include "overlay.hpp"
#include "scene.hpp"

namespace arena {
namespace {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

void require(bool done, const std::string& failure) {
  if (!done) throw std::runtime_error(failure + " (" + SDL_GetError() + ")");
}

struct Sdl {
  Sdl() { require(SDL_Init(SDL_INIT_VIDEO | SDL_INIT_GAMECONTROLLER) == 0, "there is no display; add --headless"); }
  Sdl(const Sdl&) = delete;
  Sdl& operator=(const Sdl&) = delete;
  ~Sdl() { SDL_Quit(); }
};

class Window {
 public:
  Window() {
    const auto width = static_cast<int>(page_size.x);
    const auto height = static_cast<int>(page_size.y);
    window_.reset(SDL_CreateWindow("Arena", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, width, height,
                                   SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI));
    require(window_ != nullptr, "can't open a window; add --headless");
    // Without vsync: the session's pacer sets the rate, and slows a machine that is ahead.
    renderer_.reset(SDL_CreateRenderer(window_.get(), -1, 0));
    require(renderer_ != nullptr, "can't draw in the window; add --headless");
    SDL_RenderSetLogicalSize(renderer_.get(), width, height);
  }

  void draw(const Match& match) {
    static const Arena empty;
    SDL_SetRenderDrawColor(renderer_.get(), night.r, night.g, night.b, night.a);
    SDL_RenderClear(renderer_.get());
    draw_floor(canvas_);
    draw_game(canvas_, match.game() != nullptr ? *match.game() : empty, match.own_player());
    draw_overlay(canvas_, match);
    canvas_.draw_on(renderer_.get());
  }

  void present() { SDL_RenderPresent(renderer_.get()); }

  /// Between `draw` and `present`.
  void save(const std::string& path) {
    int width = 0;
    int height = 0;
    SDL_GetRendererOutputSize(renderer_.get(), &width, &height);
    const Owned<SDL_Surface> image(SDL_CreateRGBSurfaceWithFormat(0, width, height, 24, SDL_PIXELFORMAT_BGR24),
                                   SDL_FreeSurface);
    require(
        image != nullptr &&
            SDL_RenderReadPixels(renderer_.get(), nullptr, SDL_PIXELFORMAT_BGR24, image->pixels, image->pitch) == 0 &&
            SDL_SaveBMP(image.get(), path.c_str()) == 0,
        "can't save the screenshot; name a file in a folder of yours");
  }

 private:
  Sdl sdl_;
  Owned<SDL_Window> window_{nullptr, SDL_DestroyWindow};
  Owned<SDL_Renderer> renderer_{nullptr, SDL_DestroyRenderer};
  Canvas canvas_;
};

/// False once the user wants to quit.
bool handle_events(Controls& controls, Match& match) {
  SDL_Event event;
  while (SDL_PollEvent(&event) != 0) {
    const SDL_Keycode key = event.type == SDL_KEYDOWN ? event.key.keysym.sym : SDLK_UNKNOWN;
    if (event.type == SDL_QUIT || key == SDLK_ESCAPE) return false;
    if (key == SDLK_r && may_be_cut_off(match)) match.rejoin();
    controls.handle(event);
  }
  return true;
}

Point own_ship(const Match& match) {
  if (match.game() == nullptr) return {};
  const auto* ship = match.game()->ships.owned_by(static_cast<tickline::Seat>(match.own_player()));
  return ship != nullptr ? on_page(ship->position) : Point{};
}

}  // namespace

int run_in_window(const Options& options) {
  Window window;
  Controls controls;
  Match match(options);
  while (handle_events(controls, match) && (options.frames == 0 || !match.everyone_has(options.frames))) {
    match.poll(controls.read(own_ship(match)));
    window.draw(match);
    window.present();
    std::this_thread::sleep_until(match.next_poll_at());
  }
  if (!options.screenshot_file.empty()) {
    window.draw(match);
    window.save(options.screenshot_file);
  }
  return match.tally().desyncs == 0 ? 0 : 1;
}

}  // namespace arena
