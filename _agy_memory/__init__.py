"""Hold the engine. All of it is private: programs import `agy_memory`."""

VERSION = "4.0.0"
