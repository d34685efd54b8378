// Asks the blog to send the next batch of history until none is left. After a failure it waits, and goes on.
(async () => {
	const RETRY_MILLISECONDS = 5000;
	const bar = document.getElementById('chaffwall-progress');
	for (;;) {
		const step = await fetch(bar.dataset.step, { method: 'POST' }).then((answer) => answer.json()).catch(() => null);
		if (step) {
			bar.value = step.is_done ? bar.max : step.sent;
			document.getElementById('chaffwall-history').textContent = step.text;
		}
		if (step?.is_done) {
			bar.parentElement.nextElementSibling.hidden = true;
			return;
		}
		if (!step || step.failed) {
			await new Promise((resume) => setTimeout(resume, RETRY_MILLISECONDS));
		}
	}
})();
