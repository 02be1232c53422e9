"""What the papers' two problems share: requests, and frames that meet a deadline or are lost."""
