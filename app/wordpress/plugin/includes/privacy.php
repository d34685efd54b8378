<?php
/**
 * Text for the privacy policy, and the plugin's share in WordPress's export and erasure of personal data.
 */

namespace Chaffwall\Plugin;

defined( 'ABSPATH' ) || exit;

const COMMENTS_A_PAGE = 500;

function hook_privacy(): void {
	add_action( 'admin_init', __NAMESPACE__ . '\suggest_privacy_text' );
	add_filter( 'wp_privacy_personal_data_exporters', fn( $all ) => $all + array( 'chaffwall' => array( 'exporter_friendly_name' => 'Chaffwall', 'callback' => __NAMESPACE__ . '\export_verdicts' ) ) );
	// Early, while comments still have their authors' addresses.
	add_filter( 'wp_privacy_personal_data_erasers', fn( $all ) => $all + array( 'chaffwall' => array( 'eraser_friendly_name' => 'Chaffwall', 'callback' => __NAMESPACE__ . '\erase_reasons' ) ), 1 );
}

function suggest_privacy_text(): void {
	$paragraphs = array(
		__( 'When you comment, review a product, register or use a contact form, we check it for spam on our own Chaffwall server. It receives what you wrote, your name, e-mail address and website, your IP address and your browser’s name. It passes them to no spam-filtering company.', 'chaffwall' ),
		__( 'The server blanks IP and e-mail addresses after 30 days, and keeps the rest until we delete it. A small script on our forms notes when a form was opened and whether anything was typed. It sets no cookies.', 'chaffwall' ),
	);
	wp_add_privacy_policy_content( 'Chaffwall', wpautop( esc_html( implode( "\n\n", $paragraphs ) ) ) );
}

/** A page of an author's things, each as `comment` or `user` and its number, and whether it is the last. */
function things_of( string $email, int $page ): array {
	$query  = array( 'author_email' => $email, 'type' => 'all', 'status' => 'any', 'fields' => 'ids', 'orderby' => 'comment_ID' );
	$ids    = get_comments( $query + array( 'number' => COMMENTS_A_PAGE, 'paged' => $page ) );
	$user   = 1 === $page ? get_user_by( 'email', $email ) : false;
	$things = array_merge( array_map( fn( $id ) => array( 'comment', (int) $id ), $ids ), $user ? array( array( 'user', $user->ID ) ) : array() );
	return array( $things, count( $ids ) < COMMENTS_A_PAGE );
}

function export_verdicts( $email, $page = 1 ): array {
	list( $things, $done ) = things_of( $email, (int) $page );

	$data = array();
	foreach ( $things as list( $of, $id ) ) {
		$verdict = verdict_of( $of, $id );
		if ( $verdict ) {
			$data[] = array(
				'group_id'    => 'chaffwall',
				'group_label' => __( 'Spam checks', 'chaffwall' ),
				'item_id'     => "$of-$id",
				'data'        => array(
					array( 'name' => __( 'Verdict', 'chaffwall' ), 'value' => verdict_in_words( $of, $verdict ) ),
					array( 'name' => __( 'Reasons', 'chaffwall' ), 'value' => esc_html( implode( ' ', $verdict['reasons'] ?? array() ) ) ),
				),
			);
		}
	}
	return compact( 'data', 'done' );
}

/** Reasons can quote a name or an address, and so can a honeypot that waits to be checked. */
function erase_reasons( $email, $page = 1 ): array {
	list( $things, $done ) = things_of( $email, (int) $page );

	$items_removed  = false;
	$items_retained = false;
	foreach ( $things as list( $of, $id ) ) {
		$items_retained = $items_retained || get_metadata( $of, $id, ID_META, true );
		$items_removed  = delete_metadata( $of, $id, UNCHECKED_META ) || $items_removed;
		if ( ! empty( verdict_of( $of, $id )['reasons'] ) ) {
			remember( $of, $id, array( 'reasons' => array() ) );
			$items_removed = true;
		}
	}
	$messages = $items_retained ? array( __( 'The Chaffwall server has its own copy, which this blog may not erase. Erase the author there too.', 'chaffwall' ) ) : array();
	return compact( 'items_removed', 'items_retained', 'messages', 'done' );
}
