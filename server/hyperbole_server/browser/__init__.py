"""The engine for the browser extension, by native messaging."""
