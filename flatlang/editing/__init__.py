"""What an editor asks of a text that is being typed. Nothing here runs a script, or knows a protocol."""
