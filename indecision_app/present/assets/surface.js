// Two limits that move together, from the map or from either slider. Each pair of stops has a frame.

// Steps from the pair of stops that a drag is heading for, to those whose frames are fetched ahead.
const NEIGHBOURS = [[0, 0], [1, 0], [-1, 0], [0, 1], [0, -1]];

class Surface {
  constructor(board) {
    this.board = board;
  }

  // Across and up, or none if the board has no surface.
  get sliders() {
    const { data, sliders } = this.board;
    return (data.surface?.settings ?? []).map((setting) => sliders.find((slider) => slider.data.setting === setting));
  }

  // With no server, each slider takes its frames from the surface, for wherever the other one stands.
  shareCarriedFrames() {
    const { frames, stops } = this.board.data.surface ?? {};
    if (!frames) return;
    const [across, up] = this.sliders;
    const [column, row] = [nearest(stops[0], across.value), nearest(stops[1], up.value)];
    across.frames = frames[row];
    up.frames = frames.map((own) => own[column]);
    this.sliders.forEach((slider, k) => Object.assign(slider.data, { stops: stops[k], track: null }));
  }

  // Moves both limits to the stops nearest these values. If `only` one is moved, the other keeps its exact value.
  preview(wanted, only) {
    const { board, sliders } = this;
    const { settings, stops, frames, serial } = board.data.surface;
    const places = wanted.map((value, k) => nearest(stops[k], value));
    const [across, up] = sliders.map((slider, k) => places[k] - nearest(stops[k], slider.value));
    const valuesAt = (shifts) => places.map((place, k) => (only === 1 - k ? wanted[k] : (stops[k][place + shifts[k]] ?? stops[k][place])));
    const values = valuesAt([0, 0]);
    if (!board.report) board.sliders.forEach((other) => other.setValue(other.data.value));
    board.hold({ values: Object.fromEntries(settings.map((setting, k) => [setting, values[k]])) });
    sliders.forEach((slider, k) => slider.setValue(values[k]));
    if (frames) {
      this.shareCarriedFrames();
      return board.showFrame(frames[places[1]][places[0]]);
    }
    const query = ([x, y]) => `${new URLSearchParams({ grip: "surface", serial, x, y })}`;
    board.asker.want(query(values), NEIGHBOURS.map(([right, higher]) => query(valuesAt([across + right, up + higher]))));
  }
}
