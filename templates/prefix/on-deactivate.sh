PATH=$(printf '%s\n' "$PATH" | tr : '\n' | grep -Fxv {{ variables.CUDA_HOME }}/bin | paste -sd: -)
{% for name in changed %}
if [ -n "${_MATRIXBUILD_OLD_{{ name }}+set}" ]; then export {{ name }}="$_MATRIXBUILD_OLD_{{ name }}"; else unset {{ name }}; fi
unset _MATRIXBUILD_OLD_{{ name }}
{% endfor %}
unset _MATRIXBUILD_ACTIVE
