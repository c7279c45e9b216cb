"""`rewrite`: saving a rewritten file, showing it as a patch, and choosing its edits one by one."""
