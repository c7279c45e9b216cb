"""From a source to its sentences, and from an edit of a sentence back to the source."""
