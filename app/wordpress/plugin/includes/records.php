<?php
/**
 * From a comment to the record that Chaffwall reads. Nothing else of a request is ever sent.
 */

namespace Chaffwall\Plugin;

defined( 'ABSPATH' ) || exit;

const PRIVATE_TYPES = array( 'note', 'order_note', 'webhook_delivery', 'action_log' ); // editors' and shops' own records
const PING_TYPES    = array( 'pingback', 'trackback', 'webmention' );
const PUBLIC_TYPES  = array( '', 'comment', 'review', 'pingback', 'trackback', 'webmention' );

// In characters. The server refuses a longer field, which would leave a comment unchecked.
const LONGEST       = array( 'content' => 100000, 'context' => 2000, 'author_name' => 2000, 'author_url' => 2000, 'user_agent' => 2000 );
const LONGEST_OTHER = 500;

/** @param array $comment Its columns, without slashes, and its `rating` and `verified` where they are known. */
function record_of( array $comment, string $external_id ): array {
	$post_id = (int) $comment['comment_post_ID'];
	$user    = get_userdata( (int) ( $comment['user_id'] ?? 0 ) );
	$record  = array(
		'kind'         => 'comment',
		'external_id'  => $external_id,
		'target_id'    => (string) $post_id,
		'context'      => get_post_field( 'post_title', $post_id, 'raw' ),
		'content'      => $comment['comment_content'] ?? '',
		'author_id'    => $user ? (string) $user->ID : '',
		'author_name'  => $comment['comment_author'] ?? '',
		'author_email' => $comment['comment_author_email'] ?? '',
		'author_url'   => $comment['comment_author_url'] ?? '',
		'user_role'    => $user ? implode( ',', array_merge( $user->roles, is_staff( $user->ID ) ? array( 'staff' ) : array() ) ) : '',
		'ip'           => $comment['comment_author_IP'] ?? '',
		'user_agent'   => $comment['comment_agent'] ?? '',
	);
	if ( is_review( $comment ) ) {
		$rating   = is_numeric( $comment['rating'] ?? null ) ? (int) $comment['rating'] : 0;
		$verified = $comment['verified'] ?? '';
		if ( '' === $verified && function_exists( 'wc_customer_bought_product' ) ) {
			$verified = wc_customer_bought_product( $user ? '' : $record['author_email'], $user ? $user->ID : 0, $post_id );
		}
		$record['kind']     = 'review';
		$record['rating']   = $rating >= 1 && $rating <= 5 ? $rating : null;
		$record['verified'] = '' === $verified ? null : (bool) $verified;
	}
	return sendable( $record );
}

/** One that was never checked goes by its number, as it does in WordPress's exports. */
function record_of_stored( \WP_Comment $comment ): array {
	$id   = (int) $comment->comment_ID;
	$more = array( 'rating' => get_comment_meta( $id, 'rating', true ), 'verified' => get_comment_meta( $id, 'verified', true ) );
	$time = strtotime( "$comment->comment_date_gmt UTC" );
	return record_of( $more + $comment->to_array(), get_comment_meta( $id, NAME_META, true ) ?: (string) $id )
		+ array( 'created_at' => $time > 0 ? gmdate( 'c', $time ) : null );
}

/** By the post, not by a rating: a visitor can add one to any form. */
function is_review( array $comment ): bool {
	/** Filters the post types whose comments are reviews. */
	$rated = apply_filters( 'chaffwall_rated_post_types', array( 'product' ) );
	return empty( $comment['comment_parent'] )
		&& ! in_array( $comment['comment_type'] ?? '', PING_TYPES, true )
		&& in_array( get_post_type( (int) $comment['comment_post_ID'] ), $rated, true );
}

function is_staff( int $user_id ): bool {
	return $user_id && user_can( $user_id, 'moderate_comments' );
}

/** In UTF-8, within the server's limits, and with the blog's address. */
function sendable( array $record ): array {
	$charset = strtoupper( get_option( 'blog_charset' ) );
	$charset = 'ISO-8859-1' === $charset ? 'WINDOWS-1252' : $charset; // as browsers take it
	foreach ( array_filter( $record, 'is_string' ) as $name => $value ) {
		if ( ! in_array( $charset, array( '', 'UTF-8', 'UTF8' ), true ) ) {
			$value = iconv( $charset, 'UTF-8//IGNORE', $value ) ?: $value;
		}
		$record[ $name ] = mb_substr( $value, 0, LONGEST[ $name ] ?? LONGEST_OTHER, 'UTF-8' );
	}
	return $record + array( 'site_url' => blog_address() );
}

/** A field of the form that is being posted. These are visitors' forms, which have no nonce. */
function posted( string $name ): string {
	return is_string( $_POST[ $name ] ?? null ) ? wp_unslash( $_POST[ $name ] ) : '';
}
