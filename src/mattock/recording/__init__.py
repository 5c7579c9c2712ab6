"""Episodes on disk, in one format for any env, agent or person."""

from mattock.recording.reader import Recording
from mattock.recording.recorder import Recorder
from mattock.recording.video import VideoWriter

__all__ = ["Recorder", "Recording", "VideoWriter"]
