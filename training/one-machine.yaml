# Several GPUs of one machine. Set num_processes to their number.
#   accelerate launch --config_file training/one-machine.yaml -m hiernum train ONTOLOGY --out DIR
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
num_machines: 1
num_processes: 2
gpu_ids: all
# Use fp16 on GPUs older than Ampere.
mixed_precision: bf16
