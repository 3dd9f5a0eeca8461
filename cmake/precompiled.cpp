// Exists only so that CMake builds the precompiled header that the other targets share.
