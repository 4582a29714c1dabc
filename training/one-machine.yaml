# Several GPUs of one machine. Set num_processes to their number.
#   accelerate launch --config_file training/one-machine.yaml -m hiernum train ONTOLOGY --out DIR
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
num_machines: 1
num_processes: 2
gpu_ids: all
# The recipe's mixed_precision chooses bfloat16 where the GPUs have it. On GPUs older than Ampere, put fp16 here.
mixed_precision: "no"
