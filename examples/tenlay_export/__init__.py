"""The parts of export_network.py."""
