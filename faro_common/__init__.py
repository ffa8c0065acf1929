"""What faro_hw, vision and firmware_bridge share. It imports none of them."""
