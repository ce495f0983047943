"""What memarch does unattended: the scheduler, chores and health scans."""
