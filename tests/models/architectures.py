"""A tiny random-weight model of any architecture in transformers, made by shrinking its default configuration."""

import copy
import json

import torch
from safetensors.torch import save_file
from transformers import AutoModel, AutoModelForCausalLM, PreTrainedConfig
from transformers.models.auto import configuration_auto, modeling_auto

from tests.tiny import CONTEXT, VOCABULARY, save_tokenizer

ENCODERS = frozenset(modeling_auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES)
ARCHITECTURES = sorted(ENCODERS | set(modeling_auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES))
BLOCKS = 4
WIDTH = 32
WINDOW = 16
_SIZES = {
    WIDTH: "hidden_size n_embd d_model dim emb_dim embed_dim embedding_size word_embed_proj_dim attention_hidden_size "
    "lru_width input_embedding_size output_embedding_size pooler_hidden_size entity_emb_size "
    "adapter_in_dim adapter_input_size adapter_out_dim",
    BLOCKS: "num_hidden_layers n_layer n_layers num_layers decoder_layers encoder_layers depth num_blocks "
    "num_attention_heads n_head n_heads num_heads attention_heads decoder_attention_heads encoder_attention_heads "
    "num_key_value_heads num_experts num_local_experts n_routed_experts moe_num_experts linear_num_key_heads "
    "linear_num_value_heads index_n_heads rotary_dim linear_num_heads swa_num_attention_heads swa_num_key_value_heads",
    8: "head_dim d_head dim_head kv_channels qk_rope_head_dim qk_nope_head_dim v_head_dim linear_key_head_dim "
    "linear_value_head_dim linear_head_dim index_head_dim state_size mamba_d_state ssm_state_size mamba_n_heads "
    "mamba_d_head mamba_num_heads mamba_head_dim hidden_size_per_layer_input global_head_dim swa_head_dim",
    64: "intermediate_size n_inner ffn_dim dff d_inner hidden_dim dim_ff decoder_ffn_dim encoder_ffn_dim "
    "ffn_hidden_size moe_intermediate_size shared_expert_intermediate_size shared_intermediate_size "
    "intermediate_size_mlp expert_ffn_hidden_size mamba_d_ssm dense_intermediate_size feed_forward_size",
    2: "num_experts_per_tok num_experts_per_token moe_k moe_topk top_k_experts",
    1: "n_shared_experts num_expert_group n_group topk_group n_groups mamba_n_groups first_k_dense_replace "
    "eos_token_id pad_token_id",
    0: "bos_token_id num_kv_shared_layers",
    WINDOW: "sliding_window window_size attention_window attention_chunk_size local_attention attention_window_size "
    "sliding_window_size kv_lora_rank q_lora_rank o_lora_rank qk_head_dim index_topk chunk_size mamba_chunk_size",
    CONTEXT: "max_position_embeddings n_positions max_seq_len context_length",
    VOCABULARY: "vocab_size vocab_size_per_layer_input unpadded_vocab_size entity_vocab_size",
}
_SMALL = {name: size for size, names in _SIZES.items() for name in names.split()}
_LEFT_UNSET = ("sliding_window", "attention_chunk_size", "q_lora_rank")
_HYBRID = ["linear_attention", "hybrid"] * 2
_INDEXER = {"indexer_n_heads": 2, "indexer_kv_heads": 1, "indexer_head_dim": 8, "indexer_budget": 16}
_ROPE = {"rope_type": "default", "rope_theta": 10000.0}
SPECIAL = {
    "bamba": {"attn_layer_indices": [1, 3]},
    "blt": {"encoder_hash_byte_group_vocab": 100},
    "cohere_compass_text": {"rope_parameters": {"full_attention": _ROPE | {"mrope_section": [2, 1, 1]}}},
    "dbrx": {"attn_config": {"rope_theta": 10000.0, "kv_n_heads": 2, "clip_qkv": 8.0}},
    "dory": {"n_input_layers": 1, "n_recurrent_layers": 2, "n_output_layers": 1},
    "dots3_note": {"per_layer_config": {}, "head_dim": 16},
    "dots3_note_text": {"per_layer_config": {}, "head_dim": 16},
    "esmc": {"num_key_value_heads": 4},
    "funnel": {"architectures": ["FunnelModel"]},
    "gpt_neo": {"attention_types": [[["global", "local"], 2]]},
    "granitemoehybrid": {"layer_types": ["linear_attention", "full_attention"] * 2},
    "jamba": {"attn_layer_period": 2, "attn_layer_offset": 1},
    "kolibri1_1": {"head_dim": 16, "index_num_heads": 1, "index_layers": [1], "kv_source_layers": [0, 1, 2, 1]},
    "lfm2_moe": {"layer_types": ["conv", "full_attention"] * 2},
    "mamba2": {"num_heads": 8},
    "mobilebert": {"initializer_range": 0.05},
    "neomme": {"head_dim": 16},
    "perceiver": {"d_latents": 32, "num_self_attends_per_block": 2},
    "qwen4_exp": _INDEXER | {"indexer_compress_ratio": 4},
    "qwen4_exp_text": _INDEXER | {"indexer_compress_ratio": 4},
    "reformer": {"axial_pos_embds": False, "attn_layers": ["local"] * BLOCKS},
    "xlstm": {"hidden_size": 128, "embedding_dim": 128},
    "xmod": {"default_language": "en_XX"},
    "zamba": {"attention_hidden_size": 2 * WIDTH, "attention_head_dim": 16, "layers_block_type": _HYBRID},
    "zamba2": {"attention_hidden_size": 2 * WIDTH, "attention_head_dim": 16, "layers_block_type": _HYBRID},
    "zaya": {"num_experts_per_tok": 1},
}
UNBUILT = ("gemma3n", "gemma4_assistant", "musicgen", "musicgen_melody")
"""transformers cannot build these from their defaults, or not without a library for pictures. They get a
configuration and no real weights, and so must be refused before those are read."""
_MOST_PARAMETERS = 40_000_000


def small_settings(config, special):
    settings = {}
    defaults = copy.copy(vars(config))
    for name, value in defaults.items():
        if isinstance(value, PreTrainedConfig):
            settings[name] = small_settings(value, special if value is config.get_text_config() else {})
            settings[name]["model_type"] = value.model_type
        elif name in _SMALL and (type(value) is int or (value is None and name not in _LEFT_UNSET)):
            settings[name] = _SMALL[name]
        elif name in ("initializer_range", "init_std") and value is not None:
            settings[name] = 0.2  # Large enough that attention and positions matter.
        elif isinstance(value, list) and len(value) == defaults.get("num_hidden_layers") and "layers" not in name:
            kinds = list(dict.fromkeys(map(repr, value)))
            samples = [next(one for one in value if repr(one) == kind) for kind in kinds]
            settings[name] = (samples * BLOCKS)[: BLOCKS - 1] + samples[-1:]
    if "qk_rope_head_dim" not in settings and settings.get("num_key_value_heads"):
        settings["num_key_value_heads"] = 2
    return settings | special if config.get_text_config() is config else settings


def save(architecture, folder, **changes):
    """Returns a function that loads the stock network."""
    encoder = architecture in ENCODERS and not changes.get("is_decoder")
    save_tokenizer(folder, encoder)
    if architecture in UNBUILT:
        halves = {"text_encoder": {"model_type": "t5"}, "audio_encoder": {"model_type": "encodec"}, "decoder": {}}
        (folder / "config.json").write_text(
            json.dumps({"model_type": architecture} | (halves if "music" in architecture else {}))
        )
        save_file({"nothing": torch.zeros(1)}, folder / "model.safetensors")
        return None
    kind = configuration_auto.CONFIG_MAPPING[architecture]
    config = kind(**small_settings(kind(), SPECIAL.get(architecture, {}) | changes))
    auto = AutoModel if encoder else AutoModelForCausalLM
    with torch.device("meta"):
        parameters = auto.from_config(copy.deepcopy(config)).num_parameters()
    assert parameters < _MOST_PARAMETERS, f"It still has {parameters:,} parameters."
    torch.manual_seed(0)
    auto.from_config(config, dtype=torch.float32).save_pretrained(folder)
    config.save_pretrained(folder)  # A model of pictures and text has just saved that of its text half.
    return lambda: auto.from_pretrained(folder, dtype=torch.float32).eval()
