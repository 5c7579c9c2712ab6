import torch

# These networks are tiny. One thread is as quick, and does not stall when the other cores are busy.
torch.set_num_threads(1)
