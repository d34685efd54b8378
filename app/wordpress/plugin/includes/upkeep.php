<?php
/**
 * Catches up once a minute, and whenever a moderator opens the comments: the blog's cron may be slow, or off.
 */

namespace Chaffwall\Plugin;

defined( 'ABSPATH' ) || exit;

const UPKEEP_EVENT = 'chaffwall_upkeep';

function hook_upkeep(): void {
	add_filter( 'cron_schedules', __NAMESPACE__ . '\add_schedule' );
	add_action( 'init', __NAMESPACE__ . '\schedule_upkeep' );
	add_action( UPKEEP_EVENT, fn() => catch_up() && continue_history() );
	foreach ( array( 'edit-comments.php', 'product_page_product-reviews' ) as $page ) {
		add_action( "load-$page", __NAMESPACE__ . '\catch_up_for_page' );
	}
}

function add_schedule( $schedules ) {
	return $schedules + array( 'chaffwall_minute' => array( 'interval' => MINUTE_IN_SECONDS, 'display' => __( 'Every minute', 'chaffwall' ) ) );
}

function schedule_upkeep(): void {
	if ( ! wp_next_scheduled( UPKEEP_EVENT ) ) {
		wp_schedule_event( time(), 'chaffwall_minute', UPKEEP_EVENT );
	}
}

function stop_upkeep(): void {
	wp_clear_scheduled_hook( UPKEEP_EVENT );
}

/** Reports go first, since a moderator's decision makes a check needless. False in an outage. */
function catch_up(): bool {
	return send_reports() && check_unchecked() && fetch_changes();
}

function catch_up_for_page(): void {
	if ( current_user_can( 'moderate_comments' ) && ! is_hanging() ) {
		catch_up();
	}
}
