"""Directs tests/shims/full_disk.cpp, which makes a daemon's writes fail as they do on a full disk."""

import os
from contextlib import contextmanager

from harness import PROGRAMS


class FullDisk:
    def __init__(self, link):
        self.link = link
        self.environment = {
            "LD_PRELOAD": str(PROGRAMS / "libfull-disk.so"),
            "FULL_DISK_LINK": str(link),
            "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
        }

    @contextmanager
    def full_for(self, path_prefix):
        self.link.symlink_to(path_prefix)
        try:
            yield
        finally:
            self.link.unlink()
