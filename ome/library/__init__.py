"""What lives in the OME home: the git store, keys, projects, settings and the journal."""
