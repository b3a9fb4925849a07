"""What the tools need of the operating system: child processes, folders and clocks."""
