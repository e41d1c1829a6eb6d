#!/usr/bin/env bash
# Serves a new WordPress on 127.0.0.1:$1, with its data in the current folder, and prints the application password of its author
# `writer`. It runs from the Debian packages that .ci/tools has unpacked beside it.
set -euo pipefail
root=$(dirname "$0")/../wordpress
export LD_LIBRARY_PATH=$root/usr/lib/$HOSTTYPE-linux-gnu
trap 'kill -KILL $(jobs -p)' EXIT

mkdir data
setpriv --pdeathsig KILL "$root/usr/sbin/mariadbd" --no-defaults --user="$(id -un)" --basedir="$root/usr" --datadir="$PWD/data" \
    --socket="$PWD/socket" --skip-networking --skip-grant-tables --skip-innodb --default-storage-engine=MyISAM &
until [ -S socket ]; do kill -0 $! && sleep 0.05; done

php=(setpriv --pdeathsig KILL "$root"/usr/bin/php8.? -n -d display_errors=stderr -d sendmail_path=/bin/true -d extension_dir="$(echo "$root"/usr/lib/php/2*)")
for extension in mysqlnd mysqli ctype; do php+=(-d "extension=$extension"); done
export WORDPRESS=$root/usr/share/wordpress/ SITE=http://127.0.0.1:$1 SOCKET=$PWD/socket

cat >config.php <<'PHP'
<?php
$settings = [
    'ABSPATH' => getenv('WORDPRESS'), 'WP_HOME' => getenv('SITE'), 'WP_SITEURL' => getenv('SITE'), 'WP_ENVIRONMENT_TYPE' => 'local',
    'DB_NAME' => 'blog', 'DB_USER' => 'root', 'DB_PASSWORD' => '', 'DB_HOST' => 'localhost:' . getenv('SOCKET'), 'DB_CHARSET' => 'utf8mb4',
    'WP_HTTP_BLOCK_EXTERNAL' => true, 'DISABLE_WP_CRON' => true,
];
foreach ($settings as $name => $value) define($name, $value);
$table_prefix = 'wp_';
require ABSPATH . 'wp-settings.php';
PHP
echo '<?php require "config.php"; wp();' >index.php
"${php[@]}" <<'PHP'
<?php
(new mysqli('localhost', 'root', '', '', 0, getenv('SOCKET')))->query('CREATE DATABASE blog');
define('WP_INSTALLING', true);
$_SERVER['HTTP_HOST'] = '127.0.0.1';
require 'config.php';
require ABSPATH . 'wp-admin/includes/upgrade.php';
add_filter('pre_http_request', fn () => new WP_Error('offline'));
wp_install('Blog', 'admin', 'admin@example.com', false);
$writer = wp_insert_user(['user_login' => 'writer', 'user_pass' => wp_generate_password(), 'role' => 'author']);
echo 'password: ', WP_Application_Passwords::create_new_application_password($writer, ['name' => 'Tidegate'])[0], "\n";
PHP
"${php[@]}" -S "127.0.0.1:$1" &
wait
