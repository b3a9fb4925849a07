"""The listener, its routing and its waits. All of it runs on the I/O thread."""
