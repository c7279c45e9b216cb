"""What the HTTP back end and the browser's host share: their requests, and how those take turns."""
