# Sourced after python.sh. Finds or starts an engine, and makes sure that Docker has buildx.

state=${MATRIXBUILD_ENGINE_DIR:-/var/lib/matrixbuild}

engine_answers() {
    python -c 'import docker; docker.from_env(timeout=10).ping()' 2>/dev/null
}

# uses_podman ARGUMENT...: as those of matrixbuild ask, else as it would find by itself.
uses_podman() {
    local named=${MATRIXBUILD_ENGINE:-}
    if [[ " $* " =~ \ --engine[\ =]([a-z]+)\  ]]; then named=${BASH_REMATCH[1]}; fi
    if [ -n "$named" ]; then
        [ "$named" = podman ]
    elif [ -z "${DOCKER_HOST:-}" ] && [ -d "$state/data" ] && can_use_apt; then
        return 1 # The private engine has the images of earlier runs.
    else
        python -c 'from matrixbuild.engine.choice import likely_command_line as line; exit(line(None).name != "podman")'
    fi
}

set_up_engine() {
    engine=podman
    uses_podman "$@" || engine=docker
    if [ $engine = docker ]; then set_up_docker; fi
    # Needed only where no registry answers, which matrixbuild finds out later.
    if ! command -v mmdebstrap >/dev/null && can_use_apt; then apt_install mmdebstrap debian-archive-keyring; fi
    [ $engine = podman ] || docker buildx version >/dev/null 2>&1 || command -v docker-buildx >/dev/null || fetch_buildx
}

set_up_docker() {
    if ! engine_answers; then
        if [ -n "${DOCKER_HOST:-}" ] && [ "$DOCKER_HOST" != "unix://$state/docker.sock" ]; then
            say "No engine answers at DOCKER_HOST=$DOCKER_HOST. Start it, unset DOCKER_HOST, or add --prefix DIR."
            exit 3
        fi
        export DOCKER_HOST=unix://$state/docker.sock
        engine_answers || start_private_engine
        if [ -n "${DOCKER_HOST:-}" ]; then
            say "Using a private engine. To reach it with docker: export DOCKER_HOST=$DOCKER_HOST"
            say "To stop it: kill \$(cat $state/docker.pid)"
        fi
    fi
}

# The tests look at Podman through a socket. It closes by itself after ten idle minutes.
open_podman_socket() {
    DOCKER_HOST=unix://$(mktemp -d)/podman.sock
    export DOCKER_HOST
    unset MATRIXBUILD_ENGINE
    setsid podman system service --time=600 "$DOCKER_HOST" </dev/null >/dev/null &
    until engine_answers; do kill -0 $! || exit 3; done
}

# For commands that use an engine only if there is one, or that want the images of an earlier run.
use_private_engine() {
    if [ -z "${DOCKER_HOST:-}" ] && [ -S "$state/docker.sock" ] && ! engine_answers; then
        export DOCKER_HOST=unix://$state/docker.sock
    fi
}

start_private_engine() {
    if ! can_use_apt; then
        say "No container engine answers. If Docker is installed, start it and join the docker group."
        say "Otherwise install Podman, or Docker Engine and its buildx plugin: https://docs.docker.com/engine/install/"
        say "(Debian: docker.io. Ubuntu: docker.io docker-buildx. Fedora: moby-engine docker-buildx.)"
        say "Or add --prefix DIR, which builds the environment in a folder and needs neither an engine nor root."
        exit 3
    fi
    say "No container engine answers, so the distribution's is started as a private daemon in $state."
    PATH=$PATH:/usr/sbin:/sbin
    command -v dockerd >/dev/null || apt_install docker.io ca-certificates
    # Installing it may have started the system's own daemon.
    if (unset DOCKER_HOST && engine_answers); then
        unset DOCKER_HOST
        return
    fi
    mkdir -p "$state"
    echo '{}' >"$state/daemon.json"
    # With no bridge and no firewall rules, it leaves the host's network alone.
    setsid dockerd --iptables=false --ip-forward=false --ip-masq=false --bridge=none --host "$DOCKER_HOST" \
        --config-file "$state/daemon.json" --data-root "$state/data" --exec-root "$state/run" \
        --pidfile "$state/docker.pid" </dev/null >"$state/docker.log" 2>&1 &
    for _ in $(seq 60); do
        if engine_answers; then return; fi
        kill -0 $! 2>/dev/null || break
        sleep 1
    done
    say "The private engine did not start. The end of $state/docker.log:"
    tail -n 5 "$state/docker.log" >&2
    exit 3
}

fetch_buildx() {
    say "Fetching buildx into .venv."
    pip_install py-rattler
    if python "$root/scripts/lib/fetch_conda.py" docker-buildx "$venv/buildx"; then
        ln -sf ../buildx/bin/docker-buildx "$venv/bin/"
    elif command -v mmdebstrap >/dev/null &&
        mmdebstrap --quiet --variant=extract --include=docker-buildx trixie "$venv/buildx-debian" >&2; then
        ln -sf ../buildx-debian/usr/libexec/docker/cli-plugins/docker-buildx "$venv/bin/"
    else
        say "Could not fetch buildx. Install the package docker-buildx or docker-buildx-plugin."
        exit 3
    fi
}
