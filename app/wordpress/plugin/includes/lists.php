<?php
/**
 * The verdict, its reasons and a link to the console, in the lists of comments, reviews and users, and in mail.
 */

namespace Chaffwall\Plugin;

defined( 'ABSPATH' ) || exit;

function hook_lists(): void {
	foreach ( array( 'manage_edit-comments_columns', 'woocommerce_product_reviews_table_columns', 'manage_users_columns' ) as $hook ) {
		add_filter( $hook, __NAMESPACE__ . '\add_column' );
	}
	add_action( 'manage_comments_custom_column', fn( $column, $id ) => 'chaffwall' === $column && show_verdict( (int) $id ), 10, 2 );
	add_action( 'woocommerce_product_reviews_table_column_chaffwall', fn( $review ) => show_verdict( (int) $review->comment_ID ) );
	add_filter( 'manage_users_custom_column', fn( $cell, $column, $id ) => 'chaffwall' === $column ? verdict_cell( 'user', (int) $id ) : $cell, 10, 3 );
	add_action( 'add_meta_boxes_comment', __NAMESPACE__ . '\add_verdict_box' );
	add_filter( 'comment_moderation_text', __NAMESPACE__ . '\add_reasons_to_mail', 10, 2 );
	add_action( 'admin_enqueue_scripts', fn() => wp_enqueue_style( 'chaffwall', plugins_url( 'assets/admin.css', MAIN_FILE ), array(), VERSION ) );
}

function add_column( $columns ) {
	return current_user_can( 'moderate_comments' ) ? $columns + array( 'chaffwall' => 'Chaffwall' ) : $columns;
}

function add_verdict_box( $comment ): void {
	$id = (int) $comment->comment_ID;
	if ( current_user_can( 'moderate_comments' ) && verdict_cell( 'comment', $id ) ) {
		add_meta_box( 'chaffwall', 'Chaffwall', fn() => show_verdict( $id ), 'comment', 'normal' );
	}
}

/** WordPress's request for moderation, which is plain text. */
function add_reasons_to_mail( $text, $comment_id ) {
	$verdict = verdict_of( 'comment', (int) $comment_id );
	if ( get_comment_meta( $comment_id, UNCHECKED_META, true ) ) {
		$lines = array( __( 'Chaffwall could not check this comment, and will try again.', 'chaffwall' ), trouble()['cause'] ?? '' );
	} elseif ( 'hold' === ( $verdict['verdict'] ?? '' ) ) {
		$lines = array_merge( array( __( 'Chaffwall held this comment:', 'chaffwall' ) ), $verdict['reasons'] );
	} else {
		return $text;
	}
	return $text . "\r\n" . implode( "\r\n", $lines ) . "\r\n";
}

function show_verdict( int $comment_id ): void {
	echo wp_kses_post( verdict_cell( 'comment', $comment_id ) );
}

/** HTML. Reasons quote what visitors wrote. */
function verdict_cell( string $of, int $id ): string {
	if ( get_metadata( $of, $id, UNCHECKED_META, true ) ) {
		return '<strong class="chaffwall-hold">' . esc_html__( 'Not checked yet', 'chaffwall' ) . '</strong><p>'
			. esc_html__( 'Chaffwall did not answer. While this is pending, it will be checked when Chaffwall does.', 'chaffwall' ) . '</p>';
	}
	$verdict       = verdict_of( $of, $id );
	$submission_id = 'comment' === $of ? submission_id( $id ) : get_user_meta( $id, ID_META, true );
	$cell          = $verdict ? sprintf( '<strong class="chaffwall-%s">%s</strong>', esc_attr( $verdict['standing'] ?? 'hold' ), esc_html( verdict_in_words( $of, $verdict ) ) ) : '';
	foreach ( $verdict['reasons'] ?? array() as $reason ) {
		$cell .= '<p dir="auto">' . esc_html( $reason ) . '</p>';
	}
	if ( $submission_id ) {
		$cell .= sprintf( '<p><a href="%s">%s</a></p>', esc_url( connection()['console'] . "submissions/$submission_id" ), esc_html__( 'Open in Chaffwall', 'chaffwall' ) );
	}
	return $cell;
}

function verdict_in_words( string $of, array $verdict ): string {
	$names    = array(
		'ham'     => __( 'Not spam', 'chaffwall' ),
		'hold'    => 'user' === $of ? __( 'Doubtful', 'chaffwall' ) : __( 'Held', 'chaffwall' ),
		'spam'    => __( 'Spam', 'chaffwall' ),
		'removed' => __( 'Removed', 'chaffwall' ),
	);
	$standing = $verdict['standing'] ?? '';
	$judged   = $verdict['verdict'] ?? $standing;
	if ( $judged === $standing ) {
		return $names[ $standing ] ?? __( 'Not checked', 'chaffwall' );
	}
	if ( 'ham' === $judged && 'hold' === $standing ) {
		return __( 'Not spam, but the blog keeps it waiting', 'chaffwall' );
	}
	/* translators: 1: where it stands now, 2: the filter's verdict, such as Held. */
	return sprintf( __( '%1$s (at first: %2$s)', 'chaffwall' ), $names[ $standing ], $names[ $judged ] );
}
