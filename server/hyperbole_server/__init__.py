"""The ways in to the engine: command line, language server and HTTP."""
