<?php
/**
 * Sends the approved and spam comments that the blog already has, for Chaffwall to learn from.
 *
 * The settings page sends batch after batch while it is open, and the upkeep goes on when it is not.
 */

namespace Chaffwall\Plugin;

defined( 'ABSPATH' ) || exit;

const HISTORY_OPTION  = 'chaffwall_history';
const HISTORY_BATCH   = 100;
const HISTORY_SECONDS = 30;

function hook_history(): void {
	add_action( 'wp_ajax_chaffwall_history', __NAMESPACE__ . '\serve_history_step' );
}

/** `after` and `through` are comments' numbers; `total`, `sent` and `added` are counts. Null if it was never begun. */
function history(): ?array {
	$history = get_option( HISTORY_OPTION );
	return $history && connection()['console'] === $history['console'] ? $history : null;
}

function is_sending_history(): bool {
	return history() && history()['after'] < history()['through'];
}

/** A condition in SQL. Not `get_comments`, from which WooCommerce hides reviews. */
function in_history(): string {
	return "comment_approved IN ('1', 'spam') AND comment_type IN ('" . implode( "', '", PUBLIC_TYPES ) . "')";
}

/** How many comments there are to send, and the last one's number. */
function history_extent(): array {
	global $wpdb;

	return array_map( 'intval', $wpdb->get_row( "SELECT COUNT(*), MAX(comment_ID) FROM $wpdb->comments WHERE " . in_history(), ARRAY_N ) );
}

function begin_history(): void {
	if ( ! is_sending_history() ) {
		list( $total, $through ) = history_extent();

		$counts = array( 'after' => 0, 'through' => $through, 'total' => $total, 'sent' => 0, 'added' => 0 );
		update_option( HISTORY_OPTION, $counts + array( 'console' => connection()['console'] ), false );
	}
}

function history_item( object $row ): array {
	return array(
		'id'     => submission_id( (int) $row->comment_ID ),
		'label'  => 'spam' === $row->comment_approved ? 'spam' : 'ham',
		'record' => record_of_stored( new \WP_Comment( $row ) ),
	);
}

/** Sending a batch twice adds nothing, so it can be broken off anywhere. Returns what went wrong, if anything. */
function send_history_batch(): ?\WP_Error {
	global $wpdb;

	$history = history();
	$next    = "SELECT * FROM $wpdb->comments WHERE " . in_history() . ' AND comment_ID > %d AND comment_ID <= %d ORDER BY comment_ID LIMIT %d';
	$rows    = $wpdb->get_results( $wpdb->prepare( $next, $history['after'], $history['through'], HISTORY_BATCH ) );
	update_meta_cache( 'comment', array_column( $rows, 'comment_ID' ) );
	$items  = one_batch( array_map( __NAMESPACE__ . '\history_item', $rows ) );
	$last   = $items ? (int) $rows[ count( $items ) - 1 ]->comment_ID : $history['through'];
	$answer = $items ? ask( 'POST', '/v1/plugin/history', array( 'items' => $items ), HISTORY_SECONDS ) : array( 'added' => 0 );
	if ( is_wp_error( $answer ) ) {
		return $answer;
	}
	wp_cache_delete( HISTORY_OPTION, 'options' ); // the page and the upkeep may both be at work
	$latest = history();
	if ( $latest['after'] === $history['after'] ) {
		$latest['after'] = $last;
		$latest['sent'] += count( $items );
	}
	$latest['added'] += $answer['added'];
	update_option( HISTORY_OPTION, $latest, false );
	return null;
}

function continue_history(): void {
	$deadline = time() + HISTORY_SECONDS;
	while ( is_sending_history() && time() < $deadline ) {
		if ( send_history_batch() ) {
			return;
		}
	}
}

function history_in_words(): string {
	list( $sent, $total, $added ) = array_map( fn( $name ) => number_format_i18n( history()[ $name ] ), array( 'sent', 'total', 'added' ) );

	return is_sending_history()
		/* translators: 1 and 2: numbers of comments. */
		? sprintf( __( 'Sent %1$s of %2$s.', 'chaffwall' ), $sent, $total )
		/* translators: 1 and 2: numbers of comments. */
		: sprintf( __( 'Done. Comments sent: %1$s. New to Chaffwall: %2$s.', 'chaffwall' ), $sent, $added );
}

function serve_history_step(): void {
	check_ajax_referer( 'chaffwall_history' );
	if ( ! current_user_can( 'manage_options' ) || ! history() ) {
		wp_die( '', '', 403 );
	}
	$error = is_sending_history() ? send_history_batch() : null;
	wp_send_json(
		array(
			'sent'    => history()['sent'],
			'is_done' => ! is_sending_history(),
			'failed'  => (bool) $error,
			'text'    => trim( history_in_words() . ' ' . ( $error ? $error->get_error_message() : '' ) ),
		)
	);
}
