"""Chatting with memarch in Telegram and Discord."""
