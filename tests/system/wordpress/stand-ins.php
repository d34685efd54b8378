<?php
// What the tests need inside WordPress: switches, logs, and imitations of what WooCommerce and form plugins do.

function test_note( $log, $line ) {
	file_put_contents( WP_CONTENT_DIR . "/$log.log", strtr( $line, "\r\n", '  ' ) . "\n", FILE_APPEND );
}

add_action( 'wp_loaded', function () {
	if ( ctype_xdigit( $_GET['test_script'] ?? '' ) ) {
		wp_send_json( require ABSPATH . "scripts/{$_GET['test_script']}.php" );
	}
} );

add_filter( 'comment_flood_filter', '__return_false', 99 );
add_filter( 'rest_allow_anonymous_comments', '__return_true' );
add_filter( 'pre_wp_mail', fn( $_, $mail ) => test_note( 'mail', "{$mail['subject']} {$mail['message']}" ) ?? true, 10, 2 );
add_action( 'set_comment_cookies', fn() => get_option( 'test_stay' ) && wp_die( '', '', 204 ) );
add_filter( 'rest_pre_dispatch', fn( $answer ) => get_option( 'test_unreachable' ) ? new WP_Error( 'firewall' ) : $answer );

// A slow machine is no outage.
add_filter( 'http_request_args', fn( $args ) => get_option( 'test_port' ) ? $args : array( 'timeout' => 100 ) + $args );

// Notes each request that no plugin has taken, and while `test_port` is set, sends those for Chaffwall there.
add_filter( 'pre_http_request', function ( $answer, $args, $url ) {
	if ( false !== $answer ) {
		return $answer;
	}
	if ( is_string( $args['body'] ) && strlen( $args['body'] ) > MB_IN_BYTES ) { // as nginx does by default
		return array( 'headers' => array(), 'body' => '', 'response' => array( 'code' => 413 ) );
	}
	$port = get_option( 'test_port' );
	if ( $port && '127.0.0.1' === wp_parse_url( $url, PHP_URL_HOST ) && (int) $port !== wp_parse_url( $url, PHP_URL_PORT ) ) {
		return wp_remote_request( preg_replace( '/:\d+/', ":$port", $url, 1 ), $args );
	}
	test_note( 'requests', $url );
	return $answer;
}, PHP_INT_MAX, 3 );

// A plugin that gives comments a status of its own.

add_filter( 'pre_comment_approved', fn( $status, $c ) => 'Unconfirmed' === $c['comment_author'] ? 'unconfirmed' : $status, 10, 2 );

// WooCommerce.

add_action( 'init', fn() => register_post_type( 'product', array( 'public' => true, 'supports' => array( 'comments' ) ) ) );
add_filter( 'preprocess_comment', fn( $c ) => 'product' === get_post_type( $c['comment_post_ID'] ) ? array( 'comment_type' => 'review' ) + $c : $c, 1 );
add_action( 'comment_post', fn( $id ) => 'review' === get_comment_type( $id ) && add_comment_meta( $id, 'rating', $_POST['rating'] ?? '' ), 1 );
add_filter( 'comments_clauses', function ( $clauses, $query ) {
	if ( empty( $query->query_vars['type'] ) && empty( $query->query_vars['post_id'] ) ) {
		$clauses['where'] .= ( $clauses['where'] ? ' AND ' : '' ) . "comment_type != 'review'";
	}
	return $clauses;
}, 10, 2 );

function wc_customer_bought_product( $email, $user_id, $product_id ) {
	return 'buyer@example.org' === $email;
}

// Contact Form 7 and Jetpack: whether the message is delivered.

function test_contact_form( array $fields ) {
	$fields += array( 'comment_type' => 'contact-form', 'blog' => home_url(), 'user_ip' => '198.51.100.7' );
	return ! Akismet::get_api_key() || 'true' !== Akismet::http_post( http_build_query( $fields ), 'comment-check' )[1];
}
