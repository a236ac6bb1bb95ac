adit_embed(adit_core metal_prelude prelude.metal)
