# Several machines. num_processes counts the GPUs of all of them. DIR must be a folder that they share.
# Run this on each, with its own rank from 0, and the address of the machine of rank 0:
#   accelerate launch --config_file training/several-machines.yaml --machine_rank RANK \
#       --main_process_ip ADDRESS -m hiernum train ONTOLOGY --out DIR
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
num_machines: 2
num_processes: 8
main_process_port: 29500
rdzv_backend: static
same_network: true
gpu_ids: all
# The recipe's mixed_precision chooses bfloat16 where the GPUs have it. On GPUs older than Ampere, put fp16 here.
mixed_precision: "no"
