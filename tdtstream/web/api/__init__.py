"""The routes under ``/api``. Each module makes one router."""
