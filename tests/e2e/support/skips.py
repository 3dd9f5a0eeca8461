"""The only reasons for which a test may be skipped."""

import os

NOT_ROOT = "Only root can act as another account."
NO_SHARED_DATA = "The public test data is absent. Set ANEPROF_TEST_DATA to its folder."
NO_DOUBLE = "The Core ML test double is built only on Linux, with Debian's or Ubuntu's packages."
NOT_LINUX = "Only on Linux can a full disk be feigned, or a process's peak memory be read."
NO_TFLITE = "The TFLite converter is published only for Linux."
EXCUSES = [NO_SHARED_DATA, NOT_ROOT] + (
    [] if os.environ.get("ANEPROF_REQUIRE_DOUBLE") else [NO_DOUBLE, NOT_LINUX, NO_TFLITE]
)
