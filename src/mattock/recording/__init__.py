"""Episodes on disk, in one format for any env, agent or person."""

from mattock.recording.clips import Clips, find_recordings
from mattock.recording.minari_export import export_minari
from mattock.recording.reader import Recording
from mattock.recording.recorder import Recorder
from mattock.recording.video import VideoWriter
from mattock.recording.vpt import import_vpt
from mattock.recording.wrappers import RecordEpisodes, RecordParallelEpisodes

__all__ = [
    "Clips",
    "RecordEpisodes",
    "RecordParallelEpisodes",
    "Recorder",
    "Recording",
    "VideoWriter",
    "export_minari",
    "find_recordings",
    "import_vpt",
]
