# conda runs this when it activates the prefix. The file of the same name in deactivate.d undoes it.
if [ -z "${_MATRIXBUILD_ACTIVE:-}" ]; then
    export _MATRIXBUILD_ACTIVE=yes
{% for name in changed %}
    if [ -n "{{ '${' ~ name }}+set}" ]; then export _MATRIXBUILD_OLD_{{ name }}="${{ name }}"; fi
{% endfor %}
fi
{% for name, value in variables.items() %}
export {{ name }}={{ value | quote }}
{% endfor %}
export PATH="$CUDA_HOME/bin:$PATH"
unset PYTHONPATH PYTHONHOME
# Another toolkit's libraries would be loaded in place of torch's own. The driver's folder stays.
LD_LIBRARY_PATH=$(printf '%s\n' "${LD_LIBRARY_PATH:-}" | tr : '\n' | while IFS= read -r folder; do
    if [ -e "$folder/libcuda.so.1" ] || ! ls "$folder" 2>/dev/null | grep -Eq '^lib(cudart|cublas|cudnn|nccl|torch)\.so'; then
        printf '%s\n' "$folder"
    fi
done | paste -sd: -)
if [ -n "$LD_LIBRARY_PATH" ]; then export LD_LIBRARY_PATH; else unset LD_LIBRARY_PATH; fi
