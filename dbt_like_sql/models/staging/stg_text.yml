description: Every document.
