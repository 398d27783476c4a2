# Turns its own, new mount namespace into a pretend host with no devices yet, and keeps it until standard input closes.
# Arguments: the host's folder, Assay's cache, and the ordinary user's name and ID.
dir=$1 cache=$2 user=$3 id=$4

layers=$dir/layers
mkdir "$layers"
mount -t tmpfs -o mode=755 pretend "$layers"

# overlay shows the folder $1 at $2, and keeps all changes to it in memory.
overlay() {
	layer=$(mktemp -d -p "$layers")
	mkdir "$layer/upper" "$layer/work"
	mount -t overlay -o "lowerdir=$1,upperdir=$layer/upper,workdir=$layer/work" pretend "$2"
}
overlay /etc /etc
overlay /usr /usr

# The real machine's accelerators and CDI specs stay out, and so does ldconfig's own cache.
mkdir "$layers/dev" "$layers/dev/pts" "$layers/dev/shm"
(cd /dev && cp -a null zero full random urandom tty ptmx fd stdin stdout stderr "$layers/dev")
mount --rbind /dev/pts "$layers/dev/pts"
mount --rbind /dev/shm "$layers/dev/shm"
mount --rbind "$layers/dev" /dev
rm -rf /etc/cdi /etc/nvidia-container-runtime
for hidden in /var/run/cdi /var/cache/ldconfig; do
	[ ! -d $hidden ] || mount -t tmpfs -o mode=755 pretend $hidden
done

echo "$user:x:$id:$id::$dir/home/$id:/bin/sh" >>/etc/passwd
echo "$user:x:$id:" >>/etc/group
echo "$user:3000000:65536" | tee /etc/subuid >/etc/subgid

# Each user has a cache on disk, which starts with what the real one has.
for owner in 0 "$id"; do
	own=$dir/home/$owner/.cache/assay
	mkdir -p "$own"
	chown -R "$owner:$owner" "$dir/home/$owner"
	for part in programs models layers; do
		[ -d "$cache/$part" ] || continue
		mkdir "$own/$part"
		overlay "$cache/$part" "$own/$part"
		find "$own/$part" -maxdepth 2 \( -type d -o -name '*.lock' \) -exec chown "$owner:$owner" {} +
	done
done

echo $$
exec cat
