"""Which devices can multiply in bfloat16, a half precision that needs no loss scaling."""

import torch


def has_bfloat16(device: torch.device) -> bool:
    """Whether it has instructions for it. Emulating them would be slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    abilities = torch.cpu.get_capabilities()
    return device.type == "cpu" and any(map(abilities.get, ("avx512_bf16", "amx_bf16")))
