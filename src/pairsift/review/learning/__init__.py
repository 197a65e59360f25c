"""What a reviewer's marks teach about a scan's other candidates."""
