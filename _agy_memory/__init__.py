"""The engine. All of it is private: programs import `agy_memory`."""

VERSION = "3.0.0"
