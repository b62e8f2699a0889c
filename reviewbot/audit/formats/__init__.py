"""One reader for each record format. `detect.read_record` tells them apart by content."""
