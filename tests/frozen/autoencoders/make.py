"""Has SAELens write a tiny autoencoder of each kind, with its own answers. Run it with a Python that has sae-lens."""

from pathlib import Path

import sae_lens
import torch
from sae_lens.saes.sae import SAEMetadata
from safetensors.torch import save_file

KINDS = {
    "standard": ("StandardSAE", {"apply_b_dec_to_input": False}),
    "gated": ("GatedSAE", {}),
    "jumprelu": ("JumpReLUSAE", {}),
    "topk": ("TopKSAE", {"k": 4, "rescale_acts_by_decoder_norm": True}),
    "layer-norm": ("TopKSAE", {"k": 4, "normalize_activations": "layer_norm"}),
}

torch.manual_seed(0)
torch.set_grad_enabled(False)
for name, (kind, options) in KINDS.items():
    metadata = SAEMetadata(model_name="tiny-llama", hook_name="blocks.2.hook_resid_pre")
    autoencoder = getattr(sae_lens, kind)(getattr(sae_lens, f"{kind}Config")(32, 24, metadata=metadata, **options))
    for weight in autoencoder.parameters():
        weight += 0.2 * torch.randn_like(weight)
    folder = Path(__file__).with_name(name)
    autoencoder.save_model(folder)
    x = 2 * torch.randn(8, 32) + 1
    codes = autoencoder.encode(x)
    save_file({"x": x, "codes": codes, "rebuilt": autoencoder.decode(codes)}, folder / "answers.safetensors")
