"""What each network learns from, and by which loss."""
