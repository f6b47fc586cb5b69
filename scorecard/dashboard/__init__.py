"""What the Streamlit pages share: session state, widgets and markup."""
