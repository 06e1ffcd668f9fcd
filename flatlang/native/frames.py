"""Takes an exception and leaves the script's frames that it passed through, whichever path ran them."""

from typing import NamedTuple

GENERATED = "<flatlang>"


class Frame(NamedTuple):
    function: str
    line: int
    agent: int


def attach(error: BaseException, frames: list[Frame]) -> None:
    """Notes that these native frames, outermost first, lay just inside the frame that is now handling the error."""
    vars(error).setdefault("native_frames", {})[error.__traceback__] = frames


def frames_of(error: BaseException) -> list[Frame]:
    """Outermost first."""
    native = vars(error).get("native_frames", {})
    frames = []
    traceback = error.__traceback__
    while traceback is not None:
        code = traceback.tb_frame.f_code
        if code.co_filename == GENERATED:
            frames.append(Frame(code.co_name, traceback.tb_lineno, traceback.tb_frame.f_locals.get("self", 0)))
        frames += native.get(traceback, ())
        traceback = traceback.tb_next
    return frames
