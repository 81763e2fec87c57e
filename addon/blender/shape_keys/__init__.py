"""Shape keys: sampled, previewed and baked beside the bones."""
