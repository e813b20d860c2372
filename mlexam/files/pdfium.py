"""PDFium crashes if two threads use it at once, even on different files. So every call to it holds this lock."""

from threading import RLock

# An abandoned file may be closed by the garbage collector, in a thread that holds the lock already.
LOCK = RLock()
