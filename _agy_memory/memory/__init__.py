"""The Python API that every interface calls. It returns data and prints nothing.

Each module holds the methods of one group of commands, and `whole` joins them. They import their machinery when
called, because hooks start as a new process before every prompt and pay for every import here.
"""
