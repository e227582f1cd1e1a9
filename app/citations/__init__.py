"""What an item rests on: the sources that it cites, and the marks which say that the owner has corrected one."""
