<?php
/**
 * Removes the webhook, and all that the plugin stored. Comments stay where they are.
 */

namespace Chaffwall\Plugin;

defined( 'WP_UNINSTALL_PLUGIN' ) || exit;

require_once __DIR__ . '/includes/server.php';
require_once __DIR__ . '/includes/verdicts.php';
require_once __DIR__ . '/includes/upkeep.php';

function uninstall_blog(): void {
	global $wpdb;

	disconnect();
	stop_upkeep();
	foreach ( options_named( 'chaffwall_' ) as $name ) {
		delete_option( $name );
	}
	// The one-file plugin's keys are among these.
	$keys = $wpdb->get_col( "SELECT DISTINCT meta_key FROM $wpdb->commentmeta WHERE meta_key LIKE 'chaffwall\_%' OR meta_key LIKE '\_chaffwall\_%'" );
	foreach ( $keys as $key ) {
		delete_metadata( 'comment', 0, $key, '', true );
	}
}

if ( is_multisite() ) {
	foreach ( get_sites( array( 'fields' => 'ids', 'number' => 0 ) ) as $chaffwall_blog ) {
		switch_to_blog( $chaffwall_blog );
		uninstall_blog();
		restore_current_blog();
	}
} else {
	uninstall_blog();
}
delete_metadata( 'user', 0, ID_META, '', true );
delete_metadata( 'user', 0, VERDICT_META, '', true );
