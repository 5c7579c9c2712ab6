"""A client on a virtual display of its own, which draws what one agent sees."""

import math
import mmap
import os
import select
import signal
import struct
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mattock.luanti import installation, settings
from mattock.luanti.errors import EngineError
from mattock.luanti.processes import Processes
from mattock.luanti.server import Server

_SPARE_ROWS = 2  # above and below the picture; the lower ones hold the stamp
_STAMPS = [0x204060 + 0x0C0804 * number for number in range(16)]  # few, since each is kept as a texture
_POLL_SECONDS = 0.0002
_NEAREST_VIEW = 20
_SKY_FRAMES, _SKY_PIXELS = 600, 256 * 256  # a new client's sky eases in; a larger one would take too long
_SLOT_SIDE = 56  # of the hotbar, in pixels before scaling


class Lens(NamedTuple):
    size: tuple[int, int]
    fov: float  # vertical, in degrees
    view_distance: float
    hud: bool

    @property
    def window(self) -> tuple[int, int]:
        return self.size[0], self.size[1] + 2 * _SPARE_ROWS

    @property
    def engine_fov(self) -> float:
        """What to ask for, given the spare rows and that the client widens the view of a narrow window."""
        width, height = self.window
        whole = 2 * math.atan(math.tan(math.radians(self.fov) / 2) * height / self.size[1])
        return math.degrees(whole) / min(max(math.sqrt(1.6 * height / width), 1), 1.4)


class Camera:
    """The client is paused between frames. Otherwise it would spend a core on redrawing the last one."""

    def __init__(
        self,
        processes: Processes,
        server: Server,
        name: str,
        agent: int,
        lens: Lens,
        chosen: settings.Settings,
        timeout: float,
    ) -> None:
        self.name, self._server, self._timeout, self._lens = name, server, timeout, lens
        self._stamps, self._look, self.paused_at = 0, (math.nan, math.nan), math.inf
        self._sky_frames = _SKY_FRAMES * (math.prod(lens.size) <= _SKY_PIXELS)
        program, (width, height) = installation.CLIENT.require(), lens.window
        display, hud_scale = self._open_display(processes), max(min(width, height) / 600, 0.5)
        ours = {
            "screen_w": width,
            "screen_h": height,
            "viewing_range": max(round(lens.view_distance), _NEAREST_VIEW),
            "node_highlighting": "box" if lens.hud else "none",
            "hud_scaling": hud_scale,
        }
        conf = settings.write_offline_conf(
            processes.folder / f"{name}.conf", {**settings.CLIENT, **chosen, **ours}
        )
        layout = {
            "width": width,
            "height": height,
            "stamp_rows": _SPARE_ROWS,
            "slot_side": _SLOT_SIDE * hud_scale,
        }
        server.ask("expect_camera", name=name, agent=agent, fov=lens.engine_fov, has_hud=lens.hud, **layout)
        joining = ["--address", settings.LOOPBACK, "--port", str(server.port), "--name", name, "--go"]
        variables = {
            "DISPLAY": display,
            "HOME": str(processes.folder / name),
            "LIBGL_ALWAYS_SOFTWARE": "1",
            "LP_NUM_THREADS": "0",
            "SDL_VIDEODRIVER": "x11",
        }
        self.child = processes.start(name, [program, "--config", conf, "--logfile", "", *joining], variables)

    def _open_display(self, processes: Processes) -> str:
        (width, height), folder = self._lens.window, processes.folder / self.name
        folder.mkdir()
        program, (reading, writing) = installation.XVFB.require(), os.pipe()
        with os.fdopen(reading, "rb") as announcement:
            arguments = f"-displayfd {writing} -screen 0 {width}x{height}x24 -nolisten tcp -nocursor -dpi 96"
            try:
                command = [program, *arguments.split(), "-fbdir", str(folder)]
                self.display = processes.start(f"{self.name}_display", command, {}, [writing])
            finally:
                os.close(writing)
            waiting = select.poll()
            waiting.register(announcement, select.POLLIN)
            number = announcement.readline() if waiting.poll(1000 * self._timeout) else b""
        if not number:
            raise EngineError(f"Xvfb did not start: {self.display.log.strip()[-400:]}")
        with (folder / "Xvfb_screen0").open("r+b") as file:
            screen = mmap.mmap(file.fileno(), 0)
        # The file is an X window dump: a header of big-endian words, a table of colours, and the pixels.
        header = struct.unpack_from(">25I", screen)
        start, pitch = header[0] + 12 * header[19], header[12]
        self._pixels = np.ndarray((height, width), "<u4", screen, start, (pitch, 4))
        return f":{int(number)}"

    def has_joined(self) -> bool:
        self.require_alive()
        return bool(self._server.ask("has_joined", name=self.name))

    def require_alive(self) -> None:
        for title, child in ("Xvfb", self.display), ("Luanti's client", self.child):
            if child.process.poll() is not None:
                hint = "\nIt draws with Mesa: libgl1-mesa-dri" * (not self._stamps and "GL" in child.log)
                raise EngineError(f"{title} {child.describe_end()}{hint}")

    def _wait_until(self, is_so: Callable[[], bool]) -> None:
        deadline, polls = time.monotonic() + self._timeout, 0
        while not is_so():
            time.sleep(_POLL_SECONDS)
            if (polls := polls + 1) % 200 == 0:
                self.require_alive()
                self._server.require_alive(deadline, "Luanti's client did not draw a frame")

    def _shows_stamp(self) -> bool:
        return bool(self._pixels[-1, -1] & 0xFFFFFF == _STAMPS[self._stamps % len(_STAMPS)])

    def _wait_a_frame(self) -> None:
        self._pixels[-1, -1] = 0  # the last pixel to be written
        self._wait_until(self._shows_stamp)

    def aim(self, aside: bool = False) -> None:
        self._stamps += 1
        stamp = f"#{_STAMPS[self._stamps % len(_STAMPS)]:06x}"
        while not self._server.ask("aim_camera", name=self.name, stamp=stamp, aside=aside):
            self._server.ask("turn")  # only the engine can send a changed hotbar
        if aside:
            self._look = math.nan, math.nan
        self.resume()

    def wait_for_map(self, quiet_seconds: float) -> None:
        """After aiming aside: until map blocks have been sent, received and meshed, all on other threads."""
        self._wait_until(self._shows_stamp)
        deadline, quiet_since, quiet_frames = time.monotonic() + self._timeout, time.monotonic(), 0
        while quiet_frames < 3 or time.monotonic() - quiet_since < quiet_seconds:
            self._wait_a_frame()
            quiet_frames, self._sky_frames = quiet_frames + 1, self._sky_frames - 1
            if self._server.child.has_work_in_hand() or self.child.has_work_in_hand():
                self._server.require_alive(deadline, "Luanti's client did not finish loading the map")
                quiet_since, quiet_frames = time.monotonic(), 0
        while self._sky_frames > 0:
            self._wait_a_frame()
            self._sky_frames -= 1

    def capture(self, look: tuple[float, float], entities_moved: bool) -> NDArray[np.uint8]:
        """After aiming. The client moves at once, but turns, and may move entities, a frame later."""
        self._wait_until(self._shows_stamp)
        if look != self._look or entities_moved:
            self._wait_a_frame()
        self._look = look
        frame = self._pixels[_SPARE_ROWS:-_SPARE_ROWS, :, None].view(np.uint8)[..., 2::-1].copy()
        self.pause()
        return frame

    @property
    def is_paused(self) -> bool:
        return self.paused_at < math.inf

    def pause(self) -> None:
        self.paused_at = time.monotonic()
        self.child.process.send_signal(signal.SIGSTOP)

    def resume(self) -> None:
        self.paused_at = math.inf
        self.child.process.send_signal(signal.SIGCONT)
